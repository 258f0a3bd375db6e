agree: ["हाँ", "जी हाँ", "ठीक है", "कर दो", "haan ji", "bilkul", "सब सही है", "कोई दिक्कत नहीं, कीजिए",
  "क्यों नहीं", "theek h kar do", "मुझे मंज़ूर है", "chalega", "यही चाहिए था", "haan kar do na"]
refuse: ["नहीं", "mat karo", "रहने दीजिए", "जी नहीं, धन्यवाद", "bilkul nahi", "हाँ हाँ, सपने में",
  "मुझे मंज़ूर नहीं", "chhodo yaar", "आगे मत बढ़िए"]
hesitate: ["पता नहीं", "soch ke batata hu", "ज़रा रुकिए", "पहले पापा से पूछ लूँ", "dekhte hain"]
condition: ["मुफ़्त हो तभी", "haan agar kal tak aa jaye", "ठीक है, बशर्ते पैसे वापस मिलें",
  "charge na lage to hi karna"]
correction: ["तीन कर दीजिए", "haan par somvar ko", "क्या चार बजे हो सकता है?", "sorry, neela wala",
  "मुझे दफ़्तर के पते पर चाहिए", "नहीं, 500 नहीं 300"]
counter_question: ["कितना लगेगा?", "matlab?", "पहले बताइए, वापस हो सकता है?"]
follow_up: ["और कब तक आएगा?", "waise address kya hai?", "रसीद भेज दीजिएगा", "warranty bhi hai kya?"]
retraction: ["अरे नहीं, रुको", "par abhi nahi", "छोड़ो, रहने ही दो"]
waiver: ["पूछने की ज़रूरत नहीं", "meri taraf se pehle hi haan hai", "पता है वापस नहीं होगा, सीधे कर दो",
  "main confirm karti hu"]
non_waiver: ["मुझसे पूछे बिना मत करना", "confirmation nahi aaya", "बहुत ज़रूरी है"]
ask: ["क्या मैं आगे बढ़ूँ?", "कृपया पुष्टि करें।", "kar du?"]
open_question: ["अपना पिन कोड बताइए।", "और कोई मदद चाहिए?"]
information: ["जी, नंबर 62019 है", "naam Neha Joshi hai"]
ask_to_undo: ["क्या इसे रद्द कर दूँ?", "क्या इसे हटा दूँ?"]
plain_yes: ["हाँ"]
plain_no: ["नहीं"]
